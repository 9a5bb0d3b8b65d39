import { ownerLabel } from '../../lib/spec/labels';
import type { ManifestJob } from '../../lib/spec/manifest';
import { LocalCloud } from '../local-cloud';
import { rlft } from '../support/rlft';

/** A fresh cloud for each test, and an `rlft` whose calls reach it only when they name the right host. */
export function useCloud() {
  const context = {
    cloud: undefined as unknown as LocalCloud,
    rlft: (args: string[], options?: { isTTY: boolean }) =>
      rlft(
        args,
        {
          ...context.cloud.env,
          GOOGLE_VERTEX_AI_CUSTOM_ENDPOINT: `${context.cloud.url}/aiplatform/{{region}}/v1/`,
          RLFT_TIME_SCALE: '0.0002',
          TERM: 'xterm',
        },
        options,
      ),
    json: async (args: string[]) => JSON.parse((await context.rlft([...args, '--format', 'json'])).stdout),
  };
  beforeEach(async () => {
    context.cloud = await LocalCloud.start();
    context.cloud.project().apis.add('aiplatform.googleapis.com');
  });
  afterEach(() => context.cloud.stop());
  return context;
}

/** The request of the job that a deploy of `job` starts. */
export function deployedRequest(job: ManifestJob, trainingHash = job.trainingHash): object {
  const owner = ownerLabel(job.jobKey.replace('${terraform.workspace}', 'default'));
  return { ...job.request, labels: { 'rlft-owner': owner, 'rlft-training': trainingHash } };
}
