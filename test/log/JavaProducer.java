import java.util.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes with Kafka's own client. Arguments: brokers, a topic for codecs, a topic for transactions. */
public class JavaProducer {
  static KafkaProducer<String, String> producer(String brokers, String setting, String value) {
    Map<String, Object> config = Map.of("bootstrap.servers", brokers, "batch.size", 500_000, "linger.ms", 1000, setting, value);
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  public static void main(String[] args) throws Exception {
    int n = 0;
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
      try (var producer = producer(args[0], "compression.type", codec)) {
        // Each batch spans several compression blocks, and its timestamps run backward.
        for (int i = 0; i < 500; i++, n++) {
          var record = new ProducerRecord<>(args[1], 0, 1_700_000_000_000L - n * 10_000_000L, codec.repeat(150), "" + n);
          record.headers().add("codec", codec.getBytes());
          producer.send(record);
        }
      }
    }

    var producers = new ArrayList<KafkaProducer<String, String>>();
    for (int i = 0; i < 3; i++) {
      producers.add(producer(args[0], "transactional.id", args[2] + i));
      producers.get(i).initTransactions();
    }
    // Transactions end in the reverse of the order that they begin. In round r, producer r commits and the rest abort.
    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 3; i++) {
        producers.get(i).beginTransaction();
        producers.get(i).send(new ProducerRecord<>(args[2], i == round ? "committed" : "aborted", "" + round));
        producers.get(i).flush();
      }
      for (int i = 2; i >= 0; i--) {
        if (i == round) producers.get(i).commitTransaction();
        else producers.get(i).abortTransaction();
      }
    }
    producers.forEach(KafkaProducer::close);
  }
}
