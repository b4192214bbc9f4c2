import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads a whole topic without a group. Bytes are views of the fetched bytes, which spares Kafka a copy. */
final class Reader {
  private final Checksum.Depth depth;
  private long records;
  private int checksum;

  Reader(String depth) {
    this.depth = Checksum.Depth.valueOf(depth);
  }

  Map<String, Object> read(Map<String, Object> settings, String topic) {
    var consumer = open(settings);
    try {
      if (settings.containsKey("isolation.level")) awaitMarkers(consumer, settings, topic);
      long start = System.nanoTime();
      var unreadEnds = new HashMap<>(consumer.endOffsets(assignFromStart(consumer, topic)));
      unreadEnds.values().removeIf(end -> end == 0);
      while (!unreadEnds.isEmpty()) {
        var polled = consumer.poll(Duration.ofSeconds(1));
        for (var partition : polled.partitions()) add(polled, partition);
        // The position passes a transaction's marker, which is no record.
        for (var next : polled.nextOffsets().entrySet()) {
          if (next.getValue().offset() >= unreadEnds.getOrDefault(next.getKey(), 0L)) unreadEnds.remove(next.getKey());
        }
      }
      return Map.of("records", records, "checksum", checksum, "seconds", Driver.secondsSince(start));
    } finally {
      // A patient close would wait out the fetch that is parked at the end of the log.
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /** Kafka answers a commit before its markers are written, and until then the end for this reader is short of it. */
  private void awaitMarkers(KafkaConsumer<?, ?> consumer, Map<String, Object> settings, String topic) {
    var uncommitted = new HashMap<>(settings);
    uncommitted.remove("isolation.level");
    var partitions = assignFromStart(consumer, topic);
    try (var other = open(uncommitted)) {
      while (!consumer.endOffsets(partitions).equals(other.endOffsets(partitions))) Thread.yield();
    }
  }

  static List<TopicPartition> assignFromStart(KafkaConsumer<?, ?> consumer, String topic) {
    var partitions =
        consumer.partitionsFor(topic).stream().map(info -> new TopicPartition(topic, info.partition())).toList();
    consumer.assign(partitions);
    for (var partition : partitions) consumer.seek(partition, 0);
    return partitions;
  }

  private KafkaConsumer<?, ?> open(Map<String, Object> settings) {
    var form = depth.decodedAs;
    if (form == null) return new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
    return new KafkaConsumer<>(settings, form.key.deserializer(), form.value.deserializer());
  }

  private void add(ConsumerRecords<?, ?> polled, TopicPartition partition) {
    var batch = polled.records(partition);
    for (var record : batch) checksum += Checksum.of(depth, record);
    records += batch.size();
  }
}
