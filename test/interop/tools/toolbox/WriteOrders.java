import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Writes what the console producer cannot: chosen partitions and timestamps, and transactions.
 * Arguments: address, topic, first number, end number, and `plain`, `commit`, `abort` or `open`, which leaves a
 * transaction unfinished.
 */
public final class WriteOrders {
  private static final long FIRST_TIMESTAMP = 1_700_000_000_000L;

  public static void main(String[] args) {
    boolean transactional = !args[4].equals("plain");
    var settings = new HashMap<String, Object>(Map.of("bootstrap.servers", args[0]));
    if (transactional) settings.put("transactional.id", "orders");

    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      if (transactional) {
        producer.initTransactions();
        producer.beginTransaction();
      }
      for (int number = Integer.parseInt(args[2]); number < Integer.parseInt(args[3]); number++) {
        producer.send(order(args[1], number));
      }
      producer.flush();
      if (args[4].equals("commit")) producer.commitTransaction();
      if (args[4].equals("abort")) producer.abortTransaction();
      // Given any time to close, it would abort.
      if (args[4].equals("open")) producer.close(Duration.ZERO);
    }
  }

  /** Each key is in both partitions, so no partitioner would put the records where they are. */
  private static ProducerRecord<String, String> order(String topic, int number) {
    String key = number % 7 == 0 ? null : "customer-" + number % 5;
    var order = new ProducerRecord<>(topic, number % 2, FIRST_TIMESTAMP + number, key, "order-" + number);
    order.headers().add("hop", "first".getBytes(StandardCharsets.UTF_8));
    order.headers().add("hop", Integer.toString(number).getBytes(StandardCharsets.UTF_8));
    order.headers().add("flag", null);
    return order;
  }
}
