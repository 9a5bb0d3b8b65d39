import { UserError } from '../spec/errors';
import { parseGcsUri } from '../spec/names';
import { quote } from '../spec/text';
import type { GoogleClient } from './client';
import { hasStatus } from './errors';

export interface StoredObject {
  readonly size: string;
  readonly generation: string;
  /** When this generation was written. */
  readonly timeCreated: string;
}

/** Reads objects in Cloud Storage. */
export class StorageApi {
  constructor(private readonly client: GoogleClient) {}

  /** Undefined when there is no such object. */
  async stat(uri: string): Promise<StoredObject | undefined> {
    try {
      return await this.client.get<StoredObject>(this.url(uri));
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /** Streams the object into `consume`, which is called afresh after a broken connection. */
  read<T>(uri: string, consume: (body: AsyncIterable<Uint8Array>) => Promise<T>): Promise<T> {
    return this.client.download(`${this.url(uri)}?alt=media`, consume);
  }

  private url(uri: string): string {
    const object = parseGcsUri(uri);
    if (!object)
      throw new UserError(`${quote(uri, 200)} is not a Cloud Storage object. Write it as gs://BUCKET/KEY.`);
    return this.client.urls.storage(
      `b/${encodeURIComponent(object.bucket)}/o/${encodeURIComponent(object.key)}`,
    );
  }
}
