import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The Java twin of src/payloads/checksum.ts. Every run checks that the two agree. */
final class Checksum {
  private static final int MULTIPLIER = 0x9e3779b1;

  /** Named as the commands name them. */
  enum Depth {
    everyByte(null),
    valueEnds(null),
    headerEnds(null),
    stringEnds(Form.STRING),
    userId(Form.JSON);

    /** Null where the record stays in ByteBuffers. */
    final Form decodedAs;

    Depth(Form decodedAs) {
      this.decodedAs = decodedAs;
    }
  }

  static int of(Depth depth, ConsumerRecord<?, ?> record) {
    Object value = record.value();
    return switch (depth) {
      case everyByte -> everyByte((ByteBuffer) record.key(), (ByteBuffer) value) + wholeHeaders(record);
      case valueEnds -> valueEnds((ByteBuffer) value);
      case headerEnds -> valueEnds((ByteBuffer) value) + headerEnds(record);
      case stringEnds -> stringEnds((String) value);
      case userId -> ((Form.Event) value).user().id();
    };
  }

  private static int wholeHeaders(ConsumerRecord<?, ?> record) {
    int sum = 0;
    for (var header : record.headers()) {
      sum += everyByte(StandardCharsets.UTF_8.encode(header.key()), ByteBuffer.wrap(header.value()));
    }
    return sum;
  }

  private static int headerEnds(ConsumerRecord<?, ?> record) {
    int sum = 0;
    for (var header : record.headers()) sum += header.key().length() + valueEnds(ByteBuffer.wrap(header.value()));
    return sum;
  }

  private static int stringEnds(String value) {
    return value.length() << 16 | value.charAt(0) << 8 | value.charAt(value.length() - 1);
  }

  static int everyByte(ByteBuffer key, ByteBuffer value) {
    return absorb(absorb(0, key), value);
  }

  static int valueEnds(ByteBuffer value) {
    int first = value.get(value.position()) & 0xff;
    int last = value.get(value.limit() - 1) & 0xff;
    return value.remaining() << 16 | first << 8 | last;
  }

  private static int absorb(int seed, ByteBuffer bytes) {
    bytes.order(ByteOrder.LITTLE_ENDIAN);
    int hash = mix(seed, bytes.remaining());
    while (bytes.remaining() >= 4) hash = mix(hash, bytes.getInt());
    while (bytes.hasRemaining()) hash = mix(hash, bytes.get() & 0xff);
    return hash;
  }

  private static int mix(int hash, int word) {
    return Integer.rotateLeft((hash ^ word) * MULTIPLIER, 13);
  }
}
