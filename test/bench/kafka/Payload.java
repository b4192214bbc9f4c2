import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** Prebuilt records, read from the file that src/payloads/payload-file.ts lays out. */
record Payload(byte[][] keys, byte[][] values, List<List<Header>> headers) {
  static Payload read(Path path) throws IOException {
    var file = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
    int count = file.getInt();
    var payload = new Payload(new byte[count][], new byte[count][], new ArrayList<>());
    for (int i = 0; i < count; i++) {
      payload.keys[i] = field(file);
      payload.values[i] = field(file);
      payload.headers.add(headers(file));
    }
    return payload;
  }

  /** Null for none, which Kafka's client takes fastest. */
  private static List<Header> headers(ByteBuffer file) {
    var headers = new ArrayList<Header>();
    for (int left = file.getInt(); left > 0; left--) {
      headers.add(new RecordHeader(new String(field(file), StandardCharsets.UTF_8), field(file)));
    }
    return headers.isEmpty() ? null : headers;
  }

  private static byte[] field(ByteBuffer file) {
    var bytes = new byte[file.getInt()];
    file.get(bytes);
    return bytes;
  }
}
