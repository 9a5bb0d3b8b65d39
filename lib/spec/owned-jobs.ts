/** Which of a project's jobs a construct stands for. */
import type { Job } from './api';
import { hasEnded, hasSucceeded } from './job-state';
import { LABELS } from './labels';

export function labelOf(job: Job, label: keyof typeof LABELS): string | undefined {
  return job.labels?.[LABELS[label]];
}

/** The job that ended last. A cancelled twin is younger than the job that survived it, so age would mislead. */
export function lastEnded(jobs: readonly Job[]): Job | undefined {
  const endTime = (job: Job): number => Date.parse(job.endTime ?? job.updateTime ?? job.createTime);
  return jobs.filter(hasEnded).sort((a, b) => endTime(b) - endTime(a))[0];
}

/** Of one owner's jobs, newest first, the one that a person means: the running one, else this configuration's. */
export function currentJob(owned: readonly Job[], trainingHash: string): Job | undefined {
  const same = owned.filter((job) => labelOf(job, 'training') === trainingHash);
  return (
    owned.findLast((job) => !hasEnded(job)) ?? same.find(hasSucceeded) ?? lastEnded(same) ?? lastEnded(owned)
  );
}
