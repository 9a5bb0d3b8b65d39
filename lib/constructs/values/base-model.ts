import type { TuningJobRequest } from '../../spec/api';
import { UserError } from '../../spec/errors';
import type { TuningJob } from '../tuning-job';

export interface ContinueOptions {
  /**
   * The checkpoint to continue from.
   * @default - the model's last one
   */
  readonly checkpointId?: string;
}

/** @internal */
export interface BoundModel {
  readonly request: Pick<TuningJobRequest, 'baseModel' | 'preTunedModel'>;
  readonly parent?: TuningJob;
}

/** The model that a job starts from. */
export class BaseModel {
  static readonly GEMINI_3_5_FLASH = BaseModel.of('gemini-3.5-flash');
  static readonly GEMINI_3_1_FLASH_LITE = BaseModel.of('gemini-3.1-flash-lite');

  /** One of Google's models, by its id. */
  static of(id: string): BaseModel {
    return new BaseModel({ request: { baseModel: id } });
  }

  /** A model tuned before, by supervision or reinforcement: `projects/P/locations/L/models/M@VERSION`. */
  static fromTunedModel(name: string, options: ContinueOptions = {}): BaseModel {
    return new BaseModel({
      request: { preTunedModel: { tunedModelName: name, checkpointId: options.checkpointId } },
    });
  }

  /** The model of another job, in any stack. Until that job has succeeded, a deploy defers this one. */
  static fromJob(job: TuningJob, options: ContinueOptions = {}): BaseModel {
    if (!job?._result)
      throw new UserError(
        "BaseModel.fromJob takes a TuningJob. For a model's name, use BaseModel.fromTunedModel.",
      );
    return new BaseModel({ ...BaseModel.fromTunedModel(job.tunedModel, options).bound, parent: job });
  }

  private constructor(private readonly bound: BoundModel) {}

  /** The model's id or name. */
  toString(): string {
    const { baseModel, preTunedModel } = this.bound.request;
    return baseModel ?? preTunedModel?.tunedModelName ?? '';
  }

  /** @internal */
  _bind(): BoundModel {
    return this.bound;
  }
}
