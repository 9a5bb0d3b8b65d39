import { DatasetBucket, Reward, RewardCode, RewardService, type TuningJob } from '../../lib';
import { addJob, IMAGE } from '../support/app';
import { describeTerraform, preparedCloud, Project, skipSetup, writes } from './project';

describeTerraform('a sweep', () => {
  test('of 20 jobs shares one upload and one service, and runs in turn where the quota is one', async () => {
    const cloud = await preparedCloud();
    cloud.tuning.quota = 1;
    const { email } = cloud.iam.addAccount('given1@demo-project.iam.gserviceaccount.com');
    const project = new Project(cloud);
    project.synth((stack) => {
      skipSetup(stack);
      const service = new RewardService(stack, 'Grader', {
        code: RewardCode.image(IMAGE),
        serviceAccountEmail: email,
      });
      let startAfter: TuningJob | undefined;
      for (let stepCount = 1; stepCount <= 20; stepCount++) {
        startAfter = addJob(
          stack,
          { hyperparameters: { stepCount }, reward: Reward.cloudRun({ name: 'r', service }), startAfter },
          `Job${stepCount}`,
        );
      }
    });

    expect((await project.apply()).output).toContain('Deferred: train/Job19 must end first');
    expect(project.states).toEqual(['RUNNING']);

    cloud.tuning.fail(cloud.tuning.jobs[0].name, 'Any end frees the quota.');
    await project.apply();

    expect(project.states).toEqual(['FAILED', 'RUNNING']);
    expect(cloud.tuning.jobs[1].tunedModelDisplayName).toBe('train-Job2');
    expect(writes(cloud).filter((call) => /upload\/|\/services$/.test(call))).toHaveLength(2);
  });
});

describeTerraform('moveTo', () => {
  test('moves a bucket, and a guard that still cancels its job, to new construct ids', async () => {
    const cloud = await preparedCloud();
    const project = new Project(cloud);
    const idOf = (resource: { terraformResourceType: string; friendlyUniqueId: string }) =>
      `${resource.terraformResourceType}.${resource.friendlyUniqueId}`;
    let oldGuard = '';
    project.synth((stack) => {
      skipSetup(stack);
      new DatasetBucket(stack, 'Old', { name: 'mine' });
      oldGuard = idOf(addJob(stack, { jobKey: 'kept' }).guard);
    });
    await project.apply();
    const calls = cloud.calls.length;

    // CDKTF itself asks Terraform for its version when a stack moves a resource.
    const { PATH } = process.env;
    process.env.PATH = project.environment.PATH;
    project.synth((stack) => {
      skipSetup(stack);
      const bucket = new DatasetBucket(stack, 'New', { name: 'mine' });
      const old = new DatasetBucket(stack, 'Old', { name: 'mine' }).bucket;
      bucket.bucket.addMoveTarget('bucket');
      old.moveTo('bucket');
      addJob(stack, { jobKey: 'kept' }, 'Renamed').guard.moveFromId(oldGuard);
    });
    process.env.PATH = PATH;
    await project.apply();

    expect(writes(cloud, calls)).toEqual([]);
    await project.destroy();
    expect(project.states).toEqual(['CANCELLED']);
  });
});
