import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prebuilt records, read from the file that src/payloads/payload-file.ts lays out. */
record Payload(byte[][] keys, byte[][] values) {
  static Payload read(Path path) throws IOException {
    var file = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
    int count = file.getInt();
    var payload = new Payload(new byte[count][], new byte[count][]);
    for (int i = 0; i < count; i++) {
      payload.keys[i] = field(file);
      payload.values[i] = field(file);
    }
    return payload;
  }

  private static byte[] field(ByteBuffer file) {
    var bytes = new byte[file.getInt()];
    file.get(bytes);
    return bytes;
  }
}
