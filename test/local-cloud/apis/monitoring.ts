/** Dashboards, alert policies and log-based metrics. They are stored, and their queries are not run. */
import type { Core } from '../core';
import { found, type Json, type Request } from '../http';

const COLLECTIONS = [
  { base: '/monitoring/v3', kind: 'alertPolicies', api: 'monitoring.googleapis.com' },
  { base: '/monitoring/v1', kind: 'dashboards', api: 'monitoring.googleapis.com' },
  { base: '/logging/v2', kind: 'metrics', api: 'logging.googleapis.com' },
];

export class Monitoring {
  /** By `projects/P/KIND/ID`. */
  readonly resources = new Map<string, Json>();

  constructor(core: Core) {
    for (const { base, kind, api } of COLLECTIONS) {
      const collection = `${base}/projects/{project}/${kind}`;
      const nameOf = ({ params }: Request, id = params.id) => `projects/${params.project}/${kind}/${id}`;
      const stored = (request: Request) => found(this.resources.get(nameOf(request)), nameOf(request));
      core.route('POST', collection, { api }, (request) => {
        const name = nameOf(request, request.json.name ?? core.newId());
        this.resources.set(name, { name, ...request.json });
        return this.resources.get(name);
      });
      core.route('GET', `${collection}/{id}`, { api }, stored);
      for (const method of ['PATCH', 'PUT']) {
        core.route(method, `${collection}/{id}`, { api }, (request) =>
          Object.assign(stored(request), request.json),
        );
      }
      core.route(
        'DELETE',
        `${collection}/{id}`,
        { api },
        (request) => void this.resources.delete(nameOf(request)),
      );
    }
  }
}
