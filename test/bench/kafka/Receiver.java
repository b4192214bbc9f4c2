import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.HdrHistogram.Histogram;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads stamped records as they are written, as src/drivers/tailrace-stamped.ts does. */
final class Receiver {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);
  private static final ByteBuffer NO_KEY = ByteBuffer.allocate(0);

  private final KafkaConsumer<ByteBuffer, ByteBuffer> consumer;
  private final boolean everyByte;
  /** In microseconds, to three digits. */
  private final Histogram latencies = new Histogram(3);
  private final FutureTask<Void> running = new FutureTask<>(this::follow, null);
  private volatile boolean stopping;
  private long records;
  private int checksum;

  Receiver(Map<String, Object> settings, String topic, String depth) {
    everyByte = Checksum.Depth.valueOf(depth) == Checksum.Depth.everyByte;
    consumer = new KafkaConsumer<>(settings, new ByteBufferDeserializer(), new ByteBufferDeserializer());
    Reader.assignFromStart(consumer, topic);
    new Thread(running).start();
  }

  synchronized Map<String, Object> takeLatencies() {
    Map<String, Object> taken =
        Map.of(
            "count", latencies.getTotalCount(),
            "p50Seconds", seconds(50),
            "p90Seconds", seconds(90),
            "p99Seconds", seconds(99),
            "p999Seconds", seconds(99.9),
            "maxSeconds", seconds(100));
    latencies.reset();
    return taken;
  }

  /** Asking for the topic's end would wait behind the consumer's parked fetch, so it is told what to expect. */
  Map<String, Object> stop(long expectedRecords) throws Exception {
    while (received() < expectedRecords && !running.isDone()) Thread.sleep(1);
    stopping = true;
    running.get();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    return Map.of("records", records, "checksum", checksum);
  }

  private void follow() {
    while (!stopping) add(consumer.poll(POLL_TIMEOUT));
  }

  private synchronized void add(ConsumerRecords<ByteBuffer, ByteBuffer> polled) {
    double nowMs = Pacer.machineMs();
    for (var record : polled) {
      double dueMs = record.key().order(ByteOrder.LITTLE_ENDIAN).getDouble();
      latencies.recordValue(Math.max(1, Math.round((nowMs - dueMs) * 1000)));
      checksum += everyByte ? Checksum.everyByte(NO_KEY, record.value()) : Checksum.valueEnds(record.value());
    }
    records += polled.count();
  }

  private synchronized long received() {
    return records;
  }

  private double seconds(double percentile) {
    return latencies.getValueAtPercentile(percentile) / 1e6;
  }
}
