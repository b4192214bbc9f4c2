import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.ElectionType;

/** Waits for a cluster of several nodes to be whole. */
final class Cluster {
  private static final int POLL_INTERVAL_MS = 100;

  static void awaitBrokers(Admin admin, int count) throws Exception {
    while (admin.describeCluster().nodes().get().size() < count) Thread.sleep(POLL_INTERVAL_MS);
  }

  static Map<String, Object> settle(Admin admin, String topic) throws Exception {
    for (; ; Thread.sleep(POLL_INTERVAL_MS)) {
      var partitions = admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions();
      if (partitions.stream().anyMatch(each -> each.isr().size() < each.replicas().size())) continue;
      if (partitions.stream().allMatch(each -> each.replicas().get(0).equals(each.leader()))) {
        int controller = admin.describeMetadataQuorum().quorumInfo().get().leaderId();
        var leaders = partitions.stream().map(each -> each.leader().id()).distinct();
        return Map.of("leaders", leaders.filter(id -> id != controller).toList());
      }
      // Left to itself, Kafka does this every five minutes.
      admin.electLeaders(ElectionType.PREFERRED, null).partitions().get();
    }
  }
}
