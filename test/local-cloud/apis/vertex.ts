/** What the routes of Vertex AI share. */
import { ApiError, type Request } from '../http';

export const VERTEX_API = 'aiplatform.googleapis.com';

/**
 * The start of every route. A client may put the location of the host that it would call after
 * `/aiplatform/`, as a custom endpoint with `{{region}}` does.
 */
export const VERTEX =
  '/aiplatform(?:/(?<host>[a-z0-9-]+))?/(?<version>v1|v1beta1)/projects/{project}/locations/{location}';

/** A host serves its own location only. */
export function requireRightHost({ params }: Request): void {
  if (params.host && params.host !== params.location) {
    throw new ApiError(404, `The host for ${params.host} does not serve ${params.location}.`);
  }
}
