import type { GoogleClient } from '../google/client';
import { GoogleError } from '../google/errors';
import { TuningApi } from '../google/tuning';
import type { Job } from '../spec/api';
import { hasEnded } from '../spec/job-state';
import type { ManifestJob } from '../spec/manifest';
import { metricsOrNote, runOf, type Run } from './run';

export interface WatchOptions {
  readonly intervalMs: number;
  readonly manifest?: ManifestJob;
  readonly onRun: (run: Run) => void;
  /** Google could not be reached, and will be asked again. */
  readonly onOutage: (error: GoogleError) => void;
}

/** Reads the job until it has ended, through outages of any length, and returns how it ended. */
export async function watch(client: GoogleClient, first: Job, options: WatchOptions): Promise<Run> {
  let run: Run | undefined;
  for (let job = first; ; job = await nextReading(client, job.name, options)) {
    run = runOf(job, await metricsOrNote(client, job, run), options.manifest);
    options.onRun(run);
    if (hasEnded(job)) return run;
  }
}

async function nextReading(client: GoogleClient, name: string, options: WatchOptions): Promise<Job> {
  for (;;) {
    await client.clock.sleep(options.intervalMs);
    try {
      return await new TuningApi(client).get(name, { attempts: 3 });
    } catch (error) {
      if (!(error instanceof GoogleError && error.transient)) throw error;
      options.onOutage(error);
    }
  }
}
