import type { ITerraformDependable } from 'cdktf';
import type { KeysOf } from '../../rules';
import type { Acknowledgement, Budget, RewardTest } from '../../spec/checks';
import type { ReplacePolicy } from '../../spec/launch';
import type { IDatasetBucket } from '../dataset-bucket';
import type { TuningJob } from '../tuning-job';
import type { TuningProject } from '../tuning-project';
import type { BaseModel } from '../values/base-model';
import type { Dataset } from '../values/dataset';
import type { Hyperparameters } from '../values/hyperparameters';
import type { Reward } from '../values/reward';

export interface TuningJobProps {
  readonly model: BaseModel;
  readonly trainingData: Dataset;
  readonly reward: Reward;
  /** @default - none, so checkpoints cannot be ranked */
  readonly validationData?: Dataset;
  /** @default - Google's defaults */
  readonly hyperparameters?: Hyperparameters;
  /**
   * Responses with the reward that each must get. A miss stops the deploy before the job is created.
   * @default - the reward is only tried on a plain response
   */
  readonly rewardTests?: RewardTest[];
  /** @default - `TuningProject.of(scope)` */
  readonly tuningProject?: TuningProject;
  /** @default - the provider's region, or `us-central1` */
  readonly location?: string;
  /**
   * Where local datasets are uploaded.
   * @default - one bucket that the stack's jobs share, in the provider's region
   */
  readonly bucket?: IDatasetBucket;
  /**
   * Identifies this construct's jobs within the project. Set it to keep them when the construct is renamed.
   * @default - the namespace, the workspace and the construct's path
   */
  readonly jobKey?: string;
  /**
   * The tuned model's name in the console. A job that exists keeps the one it was created with.
   * @default - the construct's path
   */
  readonly displayName?: string;
  /** @default - none */
  readonly description?: string;
  /**
   * Labels besides our own, whose keys start with `rlft-`.
   * @default - none
   */
  readonly labels?: Record<string, string>;
  /**
   * An account for the job to run as. It is granted what that takes.
   * @default - Google's tuning agent
   */
  readonly serviceAccountEmail?: string;
  /** @default - Google's own keys */
  readonly kmsKeyName?: string;
  /**
   * Whether a deploy waits for the job, and fails if the job does. It holds the state lock all that time.
   * @default false
   */
  readonly waitForCompletion?: boolean;
  /**
   * How long `waitForCompletion` waits before it fails the deploy. The job runs on.
   * @default 4320
   */
  readonly waitTimeoutMinutes?: number;
  /**
   * A job that must have ended first. Until then, a deploy defers this one.
   * @default - none
   */
  readonly startAfter?: TuningJob;
  /** @default ReplacePolicy.WHEN_FINISHED */
  readonly replacePolicy?: ReplacePolicy;
  /**
   * Raise it to run the same configuration again.
   * @default 1
   */
  readonly attempt?: number;
  /** @default - no ceiling */
  readonly budget?: Budget;
  /** @default - none */
  readonly acknowledge?: Acknowledgement[];
  /**
   * Resources that must exist before the job is created, and stay until it is cancelled.
   * @default - none
   */
  readonly dependsOn?: ITerraformDependable[];
  /**
   * Merged into the request last, for fields that are newer than this library. Objects merge, anything else
   * replaces, and null removes.
   * @default - none
   */
  readonly requestOverrides?: Record<string, unknown>;
}

/** @internal */
export const JOB_PROPS: KeysOf<TuningJobProps> = {
  model: true,
  trainingData: true,
  reward: true,
  validationData: true,
  hyperparameters: true,
  rewardTests: true,
  tuningProject: true,
  location: true,
  bucket: true,
  jobKey: true,
  displayName: true,
  description: true,
  labels: true,
  serviceAccountEmail: true,
  kmsKeyName: true,
  waitForCompletion: true,
  waitTimeoutMinutes: true,
  startAfter: true,
  replacePolicy: true,
  attempt: true,
  budget: true,
  acknowledge: true,
  dependsOn: true,
  requestOverrides: true,
};
