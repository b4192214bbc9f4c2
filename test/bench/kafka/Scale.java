import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** The commands of src/drivers/scale-commands.ts. The Java twin of src/drivers/tailrace-scale.ts. */
final class Scale {
  private static final int POLL_INTERVAL_MS = 20;
  private static final int LOOK_UP_BYTES = 64 * 1024;
  private static final double GOLDEN_RATIO = 0.618_033_988_749_895;

  private final Crowd crowd = new Crowd();

  Map<String, Object> run(String command, JsonNode input, Map<String, Object> settings) throws Exception {
    var topic = input.path("topic").asText();
    switch (command) {
      case "gatherProducers" -> crowd.gatherProducers(settings, topic, Driver.payload(input), input.get("size").asInt());
      case "closeProducers" -> crowd.closeProducers();
      case "gatherGroups" -> crowd.gatherGroups(settings, topic, input.get("size").asInt());
      case "driveCrowd" -> {
        return crowd.drive(input.get("seconds").asDouble());
      }
      case "sumCommits" -> {
        return crowd.sumCommits();
      }
      case "consumeTogether" -> {
        return crowd.consumeTogether(settings, topic, input.get("depth").asText(), input.get("size").asInt());
      }
      case "lookUp" -> {
        return lookUp(settings, new TopicPartition(topic, 0), input.get("count").asInt(), input.get("round").asInt());
      }
      case "moveTopic" -> moveTopic(settings, topic, input.get("partitions").asInt(), input.get("broker").asInt());
      case "alterTopic" -> alterTopic(settings, topic, Driver.strings(input.get("config")));
      default -> throw new IllegalArgumentException("Unknown command " + command);
    }
    return Map.of();
  }

  private static Map<String, Object> lookUp(Map<String, Object> settings, TopicPartition partition, int count, int round) {
    settings.put("max.partition.fetch.bytes", LOOK_UP_BYTES);
    // With records left over, the consumer fetches nothing ahead that the next seek would wait behind.
    settings.put("max.poll.records", 1);
    settings.put("fetch.max.wait.ms", 10);
    try (var consumer = new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer())) {
      consumer.assign(List.of(partition));
      long endOffset = consumer.endOffsets(List.of(partition)).get(partition);
      double offsetSeconds = 0;
      double timeSeconds = 0;
      for (int index = round * count; index < (round + 1) * count; index++) {
        long offset = (long) (index * GOLDEN_RATIO % 1 * endOffset);
        long seekStart = System.nanoTime();
        consumer.seek(partition, offset);
        ConsumerRecords<?, ?> polled;
        do polled = consumer.poll(Duration.ofSeconds(1));
        while (polled.isEmpty());
        offsetSeconds += Driver.secondsSince(seekStart) / count;
        var record = polled.iterator().next();

        long timeStart = System.nanoTime();
        long found = consumer.offsetsForTimes(Map.of(partition, record.timestamp())).get(partition).offset();
        timeSeconds += Driver.secondsSince(timeStart) / count;
        if (record.offset() != offset || found > offset) throw new IllegalStateException("A wrong look-up of " + offset);
      }
      return Map.of("offsetSeconds", offsetSeconds, "timeSeconds", timeSeconds);
    }
  }

  private static void moveTopic(Map<String, Object> settings, String topic, int partitions, int broker) throws Exception {
    var moves = new HashMap<TopicPartition, Optional<NewPartitionReassignment>>();
    for (int i = 0; i < partitions; i++) {
      moves.put(new TopicPartition(topic, i), Optional.of(new NewPartitionReassignment(List.of(broker))));
    }
    try (var admin = Admin.create(settings)) {
      admin.alterPartitionReassignments(moves).all().get();
      while (!admin.listPartitionReassignments().reassignments().get().isEmpty()) Thread.sleep(POLL_INTERVAL_MS);
    }
  }

  private static void alterTopic(Map<String, Object> settings, String topic, Map<String, String> config) throws Exception {
    var changes =
        config.entrySet().stream()
            .map(each -> new AlterConfigOp(new ConfigEntry(each.getKey(), each.getValue()), AlterConfigOp.OpType.SET))
            .toList();
    try (var admin = Admin.create(settings)) {
      admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes)).all().get();
    }
  }
}
