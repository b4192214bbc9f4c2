import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serde;

/** One producer that sends a payload's records in a circle. */
final class Sender implements Source {
  private static final int MAX_STEP_RECORDS = 1024;
  private static final int MAX_STEP_BYTES = 1 << 20;

  private final KafkaProducer<Object, Object> producer;
  private final String topic;
  private final Object[] keys;
  private final Object[] values;
  private final List<List<Header>> headers;
  private final boolean awaitsEach;
  /** How long each transaction sends for, or null without transactions. */
  private final Double transactionSeconds;
  /** Records between two looks at the clock. */
  private final int step;
  private int next;

  /** Counted on the producer's own thread; flush() makes the count visible to the caller. */
  static final class Acknowledgements implements Callback {
    long count;
    volatile Exception failure;

    @Override
    public void onCompletion(RecordMetadata metadata, Exception error) {
      if (error == null) count++;
      else failure = error;
    }
  }

  Sender(Map<String, Object> settings, String topic, Payload payload, Form form) {
    this.awaitsEach = "awaited".equals(settings.remove("call"));
    var transactionMs = (String) settings.remove("transactionMs");
    this.transactionSeconds = transactionMs == null ? null : Double.parseDouble(transactionMs) / 1000;
    if (transactionSeconds != null) settings.put("transactional.id", topic);
    this.producer = new KafkaProducer<>(settings, form.key.serializer(), form.value.serializer());
    if (transactionSeconds != null) producer.initTransactions();
    this.topic = topic;
    this.keys = decoded(payload.keys(), form.key);
    this.values = decoded(payload.values(), form.value);
    this.headers = payload.headers();
    int fitting = Math.max(1, MAX_STEP_BYTES / payload.values()[0].length);
    this.step = awaitsEach ? 1 : Math.min(fitting, Math.min(MAX_STEP_RECORDS, keys.length));
  }

  private Object[] decoded(byte[][] fields, Serde<Object> serde) {
    return Arrays.stream(fields).map(bytes -> serde.deserializer().deserialize(topic, bytes)).toArray();
  }

  @Override
  public Map<String, Object> produce(long minRecords, double minSeconds) throws Exception {
    var acknowledgements = new Acknowledgements();
    long start = System.nanoTime();
    for (long sent = 0; sent < minRecords || Driver.secondsSince(start) < minSeconds; ) {
      sent += transactionSeconds == null ? sendStep(acknowledgements) : sendTransaction(acknowledgements);
      if (acknowledgements.failure != null) break;
    }
    producer.flush();
    if (acknowledgements.failure != null) throw acknowledgements.failure;
    return Map.of("records", acknowledgements.count, "seconds", Driver.secondsSince(start));
  }

  private long sendTransaction(Callback callback) throws Exception {
    long start = System.nanoTime();
    long sent = 0;
    producer.beginTransaction();
    while (Driver.secondsSince(start) < transactionSeconds) sent += sendStep(callback);
    producer.commitTransaction();
    return sent;
  }

  private int sendStep(Callback callback) throws Exception {
    for (int i = 0; i < step; i++) {
      var sent = producer.send(new ProducerRecord<>(topic, null, keys[next], values[next], headers.get(next)), callback);
      if (awaitsEach) sent.get();
      if (++next == keys.length) next = 0;
    }
    return step;
  }

  @Override
  public void close() {
    producer.close();
  }
}
