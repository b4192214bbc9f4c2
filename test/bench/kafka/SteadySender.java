import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends by the clock, whatever has been acknowledged. The Java twin of src/drivers/tailrace-steady.ts. */
final class SteadySender {
  private static final int TICK_MS = 5;

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private final Payload payload;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final long[] lastAcknowledgedNanos;
  private ScheduledFuture<?> ticking;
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
    int partitions = lastAcknowledgedNanos.length;
    sendUpTo(partitions);
    flush();
    long start = forgetPauses();
    Runnable tick = () -> sendUpTo(partitions + Driver.secondsSince(start) * recordsPerSecond);
    ticking = clock.scheduleAtFixedRate(tick, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
  }

  void flush() {
    producer.flush();
  }

  Map<String, Object> stop() throws Exception {
    // Only an exception ends the ticking early, and this throws it.
    if (ticking.isDone()) ticking.get();
    clock.shutdown();
    clock.awaitTermination(1, TimeUnit.MINUTES);
    // Closing joins the thread that counts.
    producer.close();
    return Map.of("records", acknowledged, "errors", errors, "pauseSeconds", longestPauseNanos / 1e9);
  }

  private void sendUpTo(double count) {
    for (; sent < count; sent++) {
      int index = sent % payload.keys().length;
      int partition = sent % lastAcknowledgedNanos.length;
      producer.send(new ProducerRecord<>(topic, partition, payload.keys()[index], payload.values()[index]), this::count);
    }
  }

  private synchronized long forgetPauses() {
    long now = System.nanoTime();
    Arrays.fill(lastAcknowledgedNanos, now);
    longestPauseNanos = 0;
    return now;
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
