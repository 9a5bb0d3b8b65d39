/** The models and endpoints that jobs leave behind. */
import type { Core } from '../core';
import { ApiError, found, page, type Json, type Request } from '../http';
import type { Models } from './generate';
import type { Tuning } from './tuning';
import { requireRightHost, VERTEX, VERTEX_API } from './vertex';

export class Registry {
  /** By name. */
  readonly endpoints = new Map<string, Json>();
  /** The version ids of each model, by its name without a version. */
  readonly models = new Map<string, Set<string>>();
  /** The next operation ends with this error, and has no effect. */
  failNextOperation?: string;
  private readonly operations = new Map<string, () => Json>();

  constructor(
    private readonly core: Core,
    tuning: Tuning,
    private readonly serving: Models,
  ) {
    tuning.listeners.push((event, { job }) => event === 'ended' && this.publish(job));
    this.serveEndpoints();
    this.serveModels();
    this.route('GET', '(?:endpoints|models)/{id}/operations/{operation}', 'operations.get', (name) =>
      found(this.operations.get(name), `Operation ${name}`)(),
    );
  }

  /** Makes what the job's `tunedModel` names. It is called when a job ends; call it for one that is running. */
  publish({ tunedModel }: Json): void {
    if (!tunedModel?.model) return;
    const [model, modelVersionId = '1'] = tunedModel.model.split('@');
    this.models.set(model, (this.models.get(model) ?? new Set<string>()).add(modelVersionId));
    for (const { endpoint: name, checkpointId } of [tunedModel, ...(tunedModel.checkpoints ?? [])]) {
      const deployedModels = [{ id: this.core.newId(), model, modelVersionId, checkpointId }];
      if (name) this.endpoints.set(name, { name, deployedModels });
    }
  }

  private serveEndpoints(): void {
    const endpoint = (name: string) => found(this.endpoints.get(name), `Endpoint ${name}`);
    this.route('GET', 'endpoints/{id}', 'endpoints.get', endpoint);
    this.route('POST', 'endpoints/{id}:undeployModel', 'endpoints.undeploy', (name, { json }) => {
      const target = endpoint(name);
      const others = (target.deployedModels ?? []).filter(({ id }: Json) => id !== json.deployedModelId);
      if (others.length === (target.deployedModels ?? []).length) {
        throw new ApiError(400, `No model ${json.deployedModelId} is deployed to ${name}.`);
      }
      return this.operation(name, () => (target.deployedModels = others.length > 0 ? others : undefined));
    });
    this.route('DELETE', 'endpoints/{id}', 'endpoints.delete', (name) => {
      if (endpoint(name).deployedModels) throw new ApiError(400, `${name} has deployed models.`);
      return this.operation(name, () => {
        this.endpoints.delete(name);
        this.serving.removed.add(name);
      });
    });
  }

  private serveModels(): void {
    const versions = (model: string) => found(this.models.get(model), `Model ${model}`);
    const requireUndeployed = (model: string, version?: string) => {
      const deployed = [...this.endpoints.values()].flatMap(({ deployedModels = [] }) => deployedModels);
      if (deployed.some((one) => one.model === model && (!version || one.modelVersionId === version))) {
        throw new ApiError(400, `${model} is deployed to an endpoint.`);
      }
    };
    this.route('GET', 'models/{id}:listVersions', 'models.list', (name, request) => {
      const items = [...versions(name)].map((versionId) => ({ name: `${name}@${versionId}`, versionId }));
      return page(request, 'models', items, 2);
    });
    this.route('DELETE', 'models/{id}:deleteVersion', 'models.delete', (name) => {
      const [model = '', version = ''] = name.split('@');
      if (!versions(model).has(version)) throw new ApiError(404, `Version ${name} was not found.`);
      if (versions(model).size === 1) throw new ApiError(400, 'The only version cannot be deleted.');
      requireUndeployed(model, version);
      return this.operation(model, () => versions(model).delete(version));
    });
    this.route('DELETE', 'models/{id}', 'models.delete', (name) => {
      if (name.includes('@')) throw new ApiError(400, 'Name the model without a version.');
      versions(name);
      requireUndeployed(name);
      return this.operation(name, () => this.models.delete(name));
    });
  }

  /** An operation that takes effect only once it is polled, so that a client which does not wait fails. */
  private operation(resource: string, effect: () => unknown): Json {
    const name = `${resource}/operations/${this.core.newId()}`;
    const message = this.failNextOperation;
    this.failNextOperation = undefined;
    this.operations.set(name, () => {
      if (message) return { name, done: true, error: { code: 13, message } };
      effect();
      return { name, done: true, response: {} };
    });
    return { name };
  }

  /** `handler` gets the resource's name, with the project as its number. */
  private route(
    method: string,
    path: string,
    permission: string,
    handler: (name: string, request: Request) => Json,
  ): void {
    const options = { api: VERTEX_API, permission: `aiplatform.${permission}` };
    this.core.route(method, `${VERTEX}/${path}`, options, (request) => {
      requireRightHost(request);
      const rest = decodeURIComponent(request.path.slice(request.path.indexOf('/locations/'))).split(':')[0];
      return handler(`projects/${this.core.project(request.params.project).number}${rest}`, request);
    });
  }
}
