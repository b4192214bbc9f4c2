import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends records whose key is the time at which they were due, as src/drivers/tailrace-stamped.ts does. */
final class StampedSender {
  private static final int TICK_MS = 1;
  private static final int LEAD_IN_RECORDS = 256;

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private final Payload payload;
  private final Sender.Acknowledgements acknowledgements = new Sender.Acknowledgements();
  /** The producer has copied it by the time that send() returns. */
  private final ByteBuffer key = ByteBuffer.allocate(Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
  private final Pacer pacer;
  private int next;

  StampedSender(Map<String, Object> settings, String topic, Payload payload, double recordsPerSecond) {
    this.producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    this.topic = topic;
    this.payload = payload;
    for (int i = 0; i < LEAD_IN_RECORDS; i++) send(Pacer.machineMs());
    producer.flush();
    this.pacer = new Pacer(recordsPerSecond, TICK_MS, this::send);
  }

  Map<String, Object> stop() throws Exception {
    pacer.stop();
    producer.close();
    if (acknowledgements.failure != null) throw acknowledgements.failure;
    return Map.of("records", acknowledgements.count);
  }

  private void send(double dueMs) {
    producer.send(new ProducerRecord<>(topic, key.putDouble(0, dueMs).array(), payload.values()[next]), acknowledgements);
    if (++next == payload.values().length) next = 0;
  }
}
