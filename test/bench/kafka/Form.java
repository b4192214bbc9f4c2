import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** What an application gives its producer, as in src/payloads/forms.ts. */
enum Form {
  BYTES(Serdes.ByteArray(), Serdes.ByteArray()),
  STRING(Serdes.String(), Serdes.String()),
  JSON(Serdes.String(), Serdes.serdeFrom(Event::write, Event::read));

  final Serde<Object> key;
  final Serde<Object> value;

  @SuppressWarnings("unchecked")
  Form(Serde<?> key, Serde<?> value) {
    this.key = (Serde<Object>) key;
    this.value = (Serde<Object>) value;
  }

  static Form named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  record User(int id, String email) {}

  /** A Number keeps a whole price whole, so that it is written as JavaScript writes it. */
  record Item(String sku, int count, Number price) {}

  /** A JSON payload's value, bound to classes as a Java application would have it. */
  record Event(
      String id, String type, String at, User user, String country, String device, String path, List<Item> items) {
    private static final ObjectReader READER = new ObjectMapper().readerFor(Event.class);
    private static final ObjectWriter WRITER = new ObjectMapper().writerFor(Event.class);

    static byte[] write(String topic, Event event) {
      try {
        return WRITER.writeValueAsBytes(event);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    static Event read(String topic, byte[] bytes) {
      try {
        return READER.readValue(bytes);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }
}
