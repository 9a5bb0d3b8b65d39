/** Secret Manager, as far as a reward service uses it. */
import { PROJECT, type Core } from '../core';
import { ApiError, found, type Request } from '../http';
import type { Iam } from './iam';

export class Secrets {
  private readonly values = new Map<string, string>();

  constructor(
    private readonly core: Core,
    private readonly iam: Iam,
  ) {
    const one = '/secretmanager/v1/projects/{project}/secrets/{id}';
    const api = { api: 'secretmanager.googleapis.com' };
    const name = ({ params }: Request) => this.existing(params.project!, params.id!);
    core.route('GET', `${one}:getIamPolicy`, api, (request) => iam.policy(name(request)));
    core.route('POST', `${one}:setIamPolicy`, api, (request) =>
      iam.setPolicy(name(request), request.json.policy),
    );
  }

  add(id: string, value: string, project = PROJECT): void {
    this.values.set(`projects/${project}/secrets/${id}`, value);
  }

  /** `secret` is an id in `project`, or a full name. */
  read(project: string, secret: string, account: string): string {
    const [, owner = project, id = secret] = /^projects\/([^/]+)\/secrets\/(.+)$/.exec(secret) ?? [];
    const name = this.existing(owner, id);
    if (!this.iam.has(name, 'roles/secretmanager.secretAccessor', account)) {
      throw new ApiError(400, `Permission denied on secret ${name} for ${account}.`);
    }
    return this.values.get(name)!;
  }

  private existing(project: string, id: string): string {
    const name = `projects/${this.core.project(project).id}/secrets/${id}`;
    found(this.values.get(name), `Secret ${name}`);
    return name;
  }
}
