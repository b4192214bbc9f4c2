import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The Java twin of src/payloads/checksum.ts. Every run checks that the two agree. */
final class Checksum {
  private static final int MULTIPLIER = 0x9e3779b1;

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
