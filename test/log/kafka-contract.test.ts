import { openKafkaLog } from "../../infra/log/kafka/kafka-log.js";
import { describeOnStack, stack } from "../support/stack.js";
import { logContract } from "./log-contract.js";
import { logger } from "./log-fixtures.js";
import { withAdmin } from "./with-admin.js";

describeOnStack("the Kafka log", () => {
  logContract(
    () => openKafkaLog({ brokers: stack.kafkaBrokers }, logger),
    (_log, topic, partition, offset) =>
      withAdmin(stack.kafkaBrokers, async (admin) => {
        await admin.fetchTopicOffsets(topic); // loads the metadata that the next call needs
        await admin.deleteTopicRecords({ topic, partitions: [{ partition, offset: String(offset) }] });
      }),
  );
});
