<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- Brings the broker, the clients and a logger. -->
  <parent>
    <groupId>tailrace</groupId>
    <artifactId>bench-kafka</artifactId>
    <version>0</version>
    <relativePath>../../bench/kafka/pom.xml</relativePath>
  </parent>
  <artifactId>interop-kafka</artifactId>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-tools</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
    </dependency>
  </dependencies>
</project>
