import type { GoogleProvider } from '@cdktf/provider-google/lib/provider';
import { TerraformVariable, type TerraformStack } from 'cdktf';
import { Dataset, DatasetBucket, Reward, RewardCode, RewardService, TuningProject } from '../../lib';
import { addJob, IMAGE, synth } from '../support/app';

describe('TuningProject', () => {
  test('enables APIs that destroy leaves on, then adds the agent roles that the review lists', () => {
    const { resources, step, manifest } = synth((stack) => addJob(stack));

    expect(
      resources('google_project_service').map(({ service, disable_on_destroy }) => [
        service,
        disable_on_destroy,
      ]),
    ).toEqual(['aiplatform', 'storage', 'workloadidentity'].map((api) => [`${api}.googleapis.com`, false]));
    expect(step('Prepare').depends_on).toHaveLength(2);
    expect(resources('google_project_iam_member')).toEqual([]);
    expect(manifest().grants.map(({ who, role }) => `${who} ${role}`)).toEqual([
      'service-PROJECT_NUMBER@gcp-sa-vertex-tune.iam.gserviceaccount.com roles/aiplatform.tuningServiceAgent',
      'service-PROJECT_NUMBER@gcp-sa-aiplatform.iam.gserviceaccount.com roles/aiplatform.serviceAgent',
      'service-PROJECT_NUMBER@gcp-sa-vertex-tune.iam.gserviceaccount.com roles/storage.objectViewer',
    ]);
  });

  test("of() takes the user's own for the provider's project, and not one for another project", () => {
    synth((stack) => {
      const other = new TuningProject(stack, 'Other', { projectId: 'other' });
      const own = new TuningProject(stack, 'Own', { enableApis: false });
      expect(TuningProject.of(other)).toBe(own);
    });
  });

  test("declaring it, or giving the project another way, keeps the job's bucket, grants and hash", () => {
    const stored = (declare: boolean, project?: string) => {
      const { terraform, manifest } = synth(
        (stack) => {
          if (declare) new TuningProject(stack, 'Project', { namespace: 'cdktf-gemini-rlft' });
          const service = new RewardService(stack, 'Grader', {
            code: RewardCode.image(IMAGE),
            secrets: { KEY: 'key' },
          });
          addJob(stack, { reward: Reward.cloudRun({ name: 'r', service }) });
        },
        { provider: { project } },
      );
      const ids = Object.entries<object>(terraform().resource).filter(([type]) =>
        /bucket|iam_member/.test(type),
      );
      return [ids.map(([, byId]) => Object.keys(byId)), manifest().jobs[0]!.configHash];
    };

    expect(stored(true, 'demo-project')).toEqual(stored(false));
  });

  test('with its set-up off, a job with its own account makes no project-level grant', () => {
    const { terraform } = synth((stack) => {
      new TuningProject(stack, 'Project', {
        enableApis: false,
        createServiceAgent: false,
        projectNumber: '1',
      });
      addJob(stack, { serviceAccountEmail: 'tuner1@demo-project.iam.gserviceaccount.com' });
    });

    expect(
      Object.keys({ ...terraform().resource, ...terraform().data }).filter((type) =>
        type.startsWith('google_project'),
      ),
    ).toEqual([]);
    expect(terraform().resource).toHaveProperty('google_service_account_iam_member');
  });

  test('the namespace keeps two apps apart, and must be known', () => {
    const [a, b] = ['a', 'b'].map((namespace) =>
      synth((stack) => addJob(stack, { tuningProject: new TuningProject(stack, 'P', { namespace }) })),
    );

    expect(a!.manifest().jobs[0]!.jobKey).toBe('a/${terraform.workspace}/train/Job');
    expect(a!.resources('google_storage_bucket')[0].name).not.toBe(
      b!.resources('google_storage_bucket')[0].name,
    );
    expect(() =>
      synth(
        (stack) =>
          new TuningProject(stack, 'P', { namespace: new TerraformVariable(stack, 'v', {}).stringValue }),
      ),
    ).toThrow(/\[train\/P\] namespace is a Terraform token/);
  });
});

describe('DatasetBucket', () => {
  test("is private and versioned, and only the jobs' own is emptied by destroy", () => {
    const { resources } = synth((stack) => {
      new DatasetBucket(stack, 'Mine', { kmsKeyName: 'key', logBucket: 'logs' }).grantRead(
        'Team',
        'group:ml@example.com',
      );
      addJob(stack);
    });

    const secure = {
      uniform_bucket_level_access: true,
      public_access_prevention: 'enforced',
      versioning: { enabled: true },
    };
    expect(resources('google_storage_bucket')).toMatchObject([
      {
        ...secure,
        force_destroy: false,
        encryption: { default_kms_key_name: 'key' },
        logging: { log_bucket: 'logs' },
      },
      { ...secure, force_destroy: true },
    ]);
    expect(resources('google_storage_bucket_iam_member')).toContainEqual(
      expect.objectContaining({ member: 'group:ml@example.com' }),
    );
  });

  test('fromBucket grants read, and fromGcs grants and uploads nothing', () => {
    const granted = synth((stack) =>
      addJob(stack, {
        trainingData: Dataset.fromBucket(DatasetBucket.fromName(stack, 'B', 'lake'), 'a.jsonl'),
      }),
    );
    const plain = synth((stack) => addJob(stack, { trainingData: Dataset.fromGcs('gs://lake/a.jsonl') }));

    expect(granted.resources('google_storage_bucket_iam_member')).toMatchObject([{ bucket: 'lake' }]);
    expect(granted.request()).toEqual(plain.request());
    expect(Object.keys(plain.terraform().resource).filter((type) => type.includes('storage'))).toEqual([]);
  });

  test('a URI is not a name', () => {
    expect(() => synth((stack) => DatasetBucket.fromName(stack, 'B', 'gs://lake'))).toThrow(
      /\[train\/B\] "gs:\/\/lake" is not a bucket name/,
    );
  });
});

describe('a project that is a variable', () => {
  const useVariable = (stack: TerraformStack, variable = new TerraformVariable(stack, 'project', {})) => {
    (stack.allProviders()[0] as GoogleProvider).project = variable.stringValue;
    return variable;
  };

  test("is the provider's own when both read that variable", () => {
    const { resources, manifest, warnings } = synth((stack) => {
      const projectId = useVariable(stack).stringValue;
      new TuningProject(stack, 'Project', { projectId, namespace: 'pinned', enableApis: false });
      addJob(stack);
    });

    expect(manifest().jobs[0]!.jobKey).toMatch(/^pinned\//);
    expect(resources('google_project_service')).toEqual([]);
    expect(resources('google_storage_bucket')[0]['//'].metadata.path).toContain('/RlftShared/');
    expect(warnings().join()).not.toContain('project/unused');
  });

  test.each([true, false])(
    "leaves a service's grant to its own stack (one variable for both: %s)",
    (shared) => {
      const { resources } = synth((stack, addStack) => {
        const platform = addStack('platform');
        const variable = useVariable(platform);
        useVariable(stack, shared ? variable : undefined);
        const service = new RewardService(platform, 'Grader', { code: RewardCode.image(IMAGE) });
        addJob(stack, { reward: Reward.cloudRun({ name: 'r', service }) });
      });

      expect(resources('google_cloud_run_v2_service_iam_member')).toEqual([]);
    },
  );
});

test('giving a bucket and a service the names that they have changes no id, account or hash', () => {
  const stored = (bucketName?: string, serviceName?: string) => {
    const { terraform, resources, manifest } = synth((stack) => {
      new TuningProject(stack, 'Project', { projectNumber: '123' });
      const bucket = new DatasetBucket(stack, 'Data', { name: bucketName });
      const service = new RewardService(stack, 'Grader', {
        code: RewardCode.image(IMAGE),
        name: serviceName,
      });
      addJob(stack, { bucket, reward: Reward.cloudRun({ name: 'r', service }) });
    });
    const inDefaultWorkspace = (type: string, field: string) =>
      resources(type)[0][field].replace(/\$\{.*/, '');
    return {
      ids: Object.values<object>(terraform().resource).flatMap(Object.keys),
      bucket: inDefaultWorkspace('google_storage_bucket', 'name'),
      service: inDefaultWorkspace('google_cloud_run_v2_service', 'name'),
      account: inDefaultWorkspace('google_service_account', 'account_id'),
      configHash: manifest().jobs[0]!.configHash,
    };
  };
  const generated = stored();

  expect(stored(generated.bucket, generated.service)).toEqual(generated);
});
