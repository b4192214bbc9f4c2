import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Kafka's Java client behind the commands of src/drivers/commands.ts. Any failure ends the process. */
public final class Driver {
  private static final int RETRY_MS = 10;

  private final Scale scale = new Scale();
  private final Map<String, String> connection;
  private final Map<String, Source> senders = new HashMap<>();
  private String newestTopic;
  private SteadySender steady;
  private StampedSender stamped;
  private Receiver receiver;

  private Driver(Map<String, String> connection) {
    this.connection = connection;
  }

  public static void main(String[] args) throws Exception {
    var replies = System.out;
    System.setOut(System.err);
    var json = new ObjectMapper();
    var driver = new Driver(strings(json.readTree(args[0])));
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      var request = json.readTree(line);
      replies.println(json.writeValueAsString(driver.run(request.get("command").asText(), request.get("input"))));
    }
  }

  static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private Map<String, Object> run(String command, JsonNode input) throws Exception {
    var topic = input.path("topic").asText(newestTopic);
    switch (command) {
      case "load" -> load();
      case "createTopic" ->
          createTopic(topic, input.get("partitions").asInt(), input.get("replicas").asInt(), strings(input.get("config")));
      case "deleteTopic" -> deleteTopic(topic);
      case "openProducer" -> {
        var form = Form.named(input.path("form").asText("bytes"));
        var settings = producerSettings(input);
        senders.put(
            topic,
            settings.containsKey("transactionRecords")
                ? new Transactor(settings, topic, payload(input))
                : new Sender(settings, topic, payload(input), form));
        newestTopic = topic;
      }
      case "produce" -> {
        return senders.get(topic).produce(input.get("minRecords").asLong(), input.get("minSeconds").asDouble());
      }
      case "closeProducer" -> senders.remove(topic).close();
      case "consume" -> {
        var reader = new Reader(input.get("depth").asText());
        return reader.read(settings(strings(input.get("settings"))), topic);
      }
      case "settle" -> {
        try (var admin = Admin.create(settings(Map.of()))) {
          return Cluster.settle(admin, topic);
        }
      }
      case "startSteady" -> {
        steady = new SteadySender(settings(Map.of()), topic, input.get("partitions").asInt(), payload(input));
        steady.start(input.get("recordsPerSecond").asDouble());
      }
      case "flushSteady" -> steady.flush();
      case "stopSteady" -> {
        return steady.stop();
      }
      case "startStamped" ->
          stamped =
              new StampedSender(producerSettings(input), topic, payload(input), input.get("recordsPerSecond").asDouble());
      case "stopStamped" -> {
        return stamped.stop();
      }
      case "startReceiving" -> receiver = new Receiver(settings(Map.of()), topic, input.get("depth").asText());
      case "takeLatencies" -> {
        return receiver.takeLatencies();
      }
      case "stopReceiving" -> {
        return receiver.stop(input.get("records").asLong());
      }
      default -> {
        return scale.run(command, input, settings(strings(input.path("settings"))));
      }
    }
    return Map.of();
  }

  /** Loads the client's classes, so that the broker's start-up time does not include them. */
  private void load() {
    Admin.create(settings(Map.of())).close();
    new KafkaProducer<>(settings(Map.of()), Form.BYTES.key.serializer(), Form.BYTES.value.serializer()).close();
  }

  private void createTopic(String topic, int partitions, int replicas, Map<String, String> config) throws Exception {
    try (var admin = Admin.create(settings(Map.of("retry.backoff.ms", String.valueOf(RETRY_MS))))) {
      if (replicas > 1) Cluster.awaitBrokers(admin, replicas);
      admin.createTopics(List.of(new NewTopic(topic, partitions, (short) replicas).configs(config))).all().get();

      // The controller answers before the broker has opened the logs.
      var ends = new HashMap<TopicPartition, OffsetSpec>();
      for (int i = 0; i < partitions; i++) ends.put(new TopicPartition(topic, i), OffsetSpec.latest());
      while (!answers(admin, ends)) Thread.sleep(RETRY_MS);
    }
  }

  private static boolean answers(Admin admin, Map<TopicPartition, OffsetSpec> ends) throws Exception {
    try {
      admin.listOffsets(ends).all().get();
      return true;
    } catch (ExecutionException error) {
      if (error.getCause() instanceof RetriableException) return false;
      throw error;
    }
  }

  private void deleteTopic(String topic) throws Exception {
    try (var admin = Admin.create(settings(Map.of()))) {
      admin.deleteTopics(List.of(topic)).all().get();
    }
  }

  private Map<String, Object> settings(Map<String, String> chosen) {
    var settings = new HashMap<String, Object>(chosen);
    settings.putAll(connection);
    return settings;
  }

  private Map<String, Object> producerSettings(JsonNode input) {
    var settings = settings(strings(input.get("settings")));
    settings.put("compression.type", input.get("compression").asText());
    return settings;
  }

  static Payload payload(JsonNode input) throws Exception {
    return Payload.read(Path.of(input.get("payloadPath").asText()));
  }

  static Map<String, String> strings(JsonNode object) {
    var strings = new HashMap<String, String>();
    for (var field : object.properties()) strings.put(field.getKey(), field.getValue().asText());
    return strings;
  }
}
