import { GoogleProvider } from '@cdktf/provider-google/lib/provider/index.js';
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

const app = new App();
const stack = new TerraformStack(app, 'tuning');

// With no project here, the provider takes GOOGLE_PROJECT.
new GoogleProvider(stack, 'google', { region: 'us-central1' });

const grader = new RewardService(stack, 'Grader', { code: RewardCode.node('reward.ts') });

const job = new TuningJob(stack, 'Multiply', {
  model: BaseModel.GEMINI_3_5_FLASH,
  trainingData: Dataset.fromFile('data/train.jsonl'),
  validationData: Dataset.fromFile('data/validation.jsonl'),
  hyperparameters: {
    epochCount: 2,
    batchSize: 16,
    samplesPerPrompt: 8,
    thinkingLevel: ThinkingLevel.MINIMAL,
    maxOutputTokens: 1024,
  },
  reward: Reward.cloudRun({ name: 'correct', service: grader }),
  // Checked before the job is created. The first example asks for 1234 * 567.
  rewardTests: [
    { example: 1, response: '<answer>699678</answer>', atLeast: 1 },
    { example: 1, response: '<answer>42</answer>', atMost: -1 },
  ],
  budget: { maxUsd: 50 },
});

new TerraformOutput(stack, 'endpoint', { value: job.endpointUrl });

app.synth();
