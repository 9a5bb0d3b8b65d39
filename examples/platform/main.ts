/** A platform stack owns the project's set-up, a bucket and a reward service. A team's stack owns two jobs. */
import { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { App, TerraformOutput, TerraformStack } from 'cdktf';
import {
  AutoraterScorer,
  BaseModel,
  Dataset,
  DatasetBucket,
  PythonCode,
  ResponseParser,
  Reward,
  RewardCode,
  RewardService,
  TuningJob,
  TuningProject,
} from 'cdktf-gemini-rlft';
import type { Construct } from 'constructs';
import { join } from 'node:path';

const countdown = (path: string): string => join(__dirname, '../countdown', path);

class PlatformStack extends TerraformStack {
  readonly project: TuningProject;
  readonly bucket: DatasetBucket;
  readonly grader: RewardService;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    new GoogleProvider(this, 'google', { region: 'us-central1' });
    this.project = new TuningProject(this, 'Project');
    this.bucket = new DatasetBucket(this, 'Data', { forceDestroy: true, labels: { owner: 'platform' } });
    this.grader = new RewardService(this, 'Grader', {
      code: RewardCode.node(countdown('reward.ts')),
      sourceBucket: this.bucket,
    });
  }
}

class TeamStack extends TerraformStack {
  constructor(scope: Construct, id: string, platform: PlatformStack) {
    super(scope, id);
    new GoogleProvider(this, 'google', { region: 'us-central1' });
    const shared = {
      tuningProject: platform.project,
      bucket: platform.bucket,
      trainingData: Dataset.fromFile(countdown('data/train.jsonl')),
      validationData: Dataset.fromFile(countdown('data/validation.jsonl')),
      labels: { team: 'puzzles' },
    };
    const correct = Reward.cloudRun({ name: 'correct', service: platform.grader });
    const brief = Reward.codeExecution({
      name: 'brief',
      code: PythonCode.fromFile(join(__dirname, 'brevity.py')),
    });
    const clear = Reward.autorater({
      name: 'clear',
      model: 'gemini-3.5-flash',
      prompt:
        'Could a child follow this solution?\n\n{{prompt}}\n\n{{response}}\n\nEnd with <verdict>Yes</verdict> or <verdict>No</verdict>.',
      verdictParser: ResponseParser.regex('<verdict>(.*?)</verdict>'),
      scorer: AutoraterScorer.exactMatch('Yes'),
      samplingCount: 1,
    });

    const first = new TuningJob(this, 'Explain', {
      ...shared,
      model: BaseModel.GEMINI_3_5_FLASH,
      hyperparameters: { epochCount: 2 },
      reward: Reward.composite([
        { weight: 7, reward: correct },
        { weight: 2, reward: clear },
        { weight: 1, reward: brief },
      ]),
    });

    // Deferred until the first job has succeeded; a later deploy starts it.
    const second = new TuningJob(this, 'Sharpen', {
      ...shared,
      model: BaseModel.fromJob(first),
      hyperparameters: { epochCount: 1, learningRateMultiplier: 0.5 },
      reward: correct,
    });
    new TerraformOutput(this, 'endpoint', { value: second.endpointUrl });
  }
}

const app = new App();
new TeamStack(app, 'team', new PlatformStack(app, 'platform'));
app.synth();
