/** Teaches Gemini to query one database, with a Python reward that runs each query and compares its rows. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformOutput, TerraformStack } from 'cdktf';
import {
  BaseModel,
  Dataset,
  Reward,
  RewardCode,
  RewardService,
  ThinkingLevel,
  TuningJob,
} from 'cdktf-gemini-rlft';
import { join } from 'node:path';

const app = new App();
const stack = new TerraformStack(app, 'text-to-sql');
new GoogleProvider(stack, 'google', { region: 'us-central1' });

const grader = new RewardService(stack, 'Grader', {
  code: RewardCode.python(join(__dirname, 'reward')),
  timeoutSeconds: 10,
});
grader.addMonitoring({ notificationChannels: [] });

const fenced = (sql: string): string => `\`\`\`sql\n${sql}\n\`\`\``;
const gardenInMarch = `SELECT SUM(quantity * price_cents)
FROM order_items JOIN products p ON p.id = product_id JOIN orders o ON o.id = order_id
WHERE category = 'garden' AND status = 'delivered' AND placed_on LIKE '2025-03-%'`;

const job = new TuningJob(stack, 'TextToSql', {
  model: BaseModel.GEMINI_3_5_FLASH,
  trainingData: Dataset.fromFile(join(__dirname, 'data/train.jsonl')),
  validationData: Dataset.fromFile(join(__dirname, 'data/validation.jsonl')),
  hyperparameters: { epochCount: 3, thinkingLevel: ThinkingLevel.MINIMAL, maxOutputTokens: 2048 },
  reward: Reward.cloudRun({ name: 'rows', service: grader }),
  rewardTests: [
    { example: 1, response: fenced(gardenInMarch), atLeast: 1 },
    { example: 1, response: fenced('DROP TABLE orders'), atMost: -1 },
  ],
});

new TerraformOutput(stack, 'endpoint', { value: job.endpointUrl });

app.synth();
