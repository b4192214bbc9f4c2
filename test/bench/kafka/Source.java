import java.util.Map;

/** What the commands `produce` and `closeProducer` act on. */
interface Source extends AutoCloseable {
  Map<String, Object> produce(long minRecords, double minSeconds) throws Exception;
}
