import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends to each partition in turn, and notes the pauses. The Java twin of src/drivers/tailrace-steady.ts. */
final class SteadySender {
  private static final int TICK_MS = 5;

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private final Payload payload;
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final long[] lastAcknowledgedNanos;
  private Pacer pacer;
  private long longestPauseNanos;
  private long acknowledged;
  private int sent;

  SteadySender(Map<String, Object> settings, String topic, int partitions, Payload payload) {
    this.producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    this.topic = topic;
    this.payload = payload;
    this.lastAcknowledgedNanos = new long[partitions];
  }

  void start(double recordsPerSecond) {
    while (sent < lastAcknowledgedNanos.length) send();
    flush();
    forgetPauses();
    pacer = new Pacer(recordsPerSecond, TICK_MS, dueMs -> send());
  }

  void flush() {
    producer.flush();
  }

  Map<String, Object> stop() throws Exception {
    pacer.stop();
    // Closing joins the thread that counts.
    producer.close();
    return Map.of("records", acknowledged, "errors", errors, "pauseSeconds", longestPauseNanos / 1e9);
  }

  private void send() {
    int index = sent % payload.keys().length;
    int partition = sent++ % lastAcknowledgedNanos.length;
    producer.send(new ProducerRecord<>(topic, partition, payload.keys()[index], payload.values()[index]), this::count);
  }

  private synchronized void forgetPauses() {
    Arrays.fill(lastAcknowledgedNanos, System.nanoTime());
    longestPauseNanos = 0;
  }

  private synchronized void count(RecordMetadata metadata, Exception error) {
    if (error != null) {
      errors.add(error.toString());
      return;
    }
    long now = System.nanoTime();
    longestPauseNanos = Math.max(longestPauseNanos, now - lastAcknowledgedNanos[metadata.partition()]);
    lastAcknowledgedNanos[metadata.partition()] = now;
    acknowledged++;
  }
}
