import { LocalCloud, PROJECT } from '../local-cloud';
import { World } from './world';

const TUNING = 'roles/aiplatform.tuningServiceAgent';
const VERTEX = 'roles/aiplatform.serviceAgent';

function newProject() {
  const world = new World();
  const cloud: LocalCloud = world.cloud;
  const { id, number, apis, tuningAgent, vertexAgent } = cloud.addProject('new-project');
  apis.add('workloadidentity.googleapis.com');
  const grants = [
    { member: `serviceAccount:${tuningAgent}`, role: TUNING },
    { member: `serviceAccount:${vertexAgent}`, role: VERTEX },
  ];
  const prepare = () => world.run('prepare', { project: id, projectNumber: number, grants, connection: {} });
  return { world, cloud, grants, prepare, resource: `projects/${id}` };
}

test("it creates the agents and adds their roles, keeping the rest of the policy and another writer's change", async () => {
  const { cloud, grants, prepare, resource } = newProject();
  const conditional = {
    role: TUNING,
    members: ['user:a@example.com'],
    condition: { title: 't', expression: 'true' },
  };
  const auditConfigs = [{ service: 'allServices' }];
  cloud.iam.setPolicy(resource, { version: 3, bindings: [conditional], auditConfigs });
  cloud.faults.add({
    on: /:setIamPolicy$/,
    run: () => cloud.iam.grant(resource, VERTEX, 'user:b@example.com'),
  });

  await prepare();

  expect(cloud.iam.policy(resource)).toMatchObject({
    auditConfigs,
    bindings: [
      conditional,
      { role: VERTEX, members: ['user:b@example.com', grants[1]!.member] },
      { role: TUNING, members: [grants[0]!.member] },
    ],
  });
  expect(cloud.iam.members(`projects/${PROJECT}`, TUNING)).toHaveLength(1);
});

test('a second run only reads', async () => {
  const { cloud, prepare } = newProject();
  await prepare();
  cloud.calls.length = 0;

  await prepare();

  expect(cloud.calls.map(({ path }) => path.split(':').pop())).toEqual(['getIamPolicy']);
});

test('it waits for agents that IAM does not know yet', async () => {
  const { world, cloud, prepare, resource } = newProject();
  cloud.faults.add({
    on: /:setIamPolicy$/,
    times: 3,
    answer: 400,
    message: 'Service account x does not exist.',
  });

  await prepare();

  expect(world.log).toMatch(/Waiting up to 10 minutes for the creation of the service agents/);
  expect(cloud.iam.members(resource, TUNING)).toHaveLength(1);
});

test.each([
  ['resourcemanager.projects.setIamPolicy', 'roles/resourcemanager.projectIamAdmin'],
  ['workloadidentity.serviceAgents.create', 'roles/workloadidentity.admin'],
])('without %s it names the role', async (permission, role) => {
  const { cloud, prepare } = newProject();
  cloud.denied.add(permission);

  await expect(prepare()).rejects.toThrow(`Grant ${role} on project new-project to`);
});
