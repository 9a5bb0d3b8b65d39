import { TerraformStack } from 'cdktf';
import type { Construct } from 'constructs';
import type { ManifestGrant } from '../../spec/manifest';
import { parse, resolverFor } from '../terraform/template';
import { asText } from '../terraform/views';
import { StackOutput } from './stack-output';

/** Lists a grant in the review. */
export function recordGrant(scope: Construct, grant: Omit<ManifestGrant, 'path'>): void {
  const readable = (value: string): string =>
    (asText(parse(value, resolverFor(TerraformStack.of(scope), true))) as string)
      .replace(/\$\{[^{}]*google_project[^{}]*number\}/g, 'PROJECT_NUMBER')
      .replace(/\$\{[^{}]*google_project[^{}]*project_id\}/g, 'PROJECT_ID')
      .replace(/^serviceAccount:/, '');
  StackOutput.of(scope).grants.push(() => ({
    ...grant,
    path: scope.node.path,
    who: readable(grant.who),
    where: readable(grant.where),
  }));
}
