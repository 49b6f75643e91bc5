import { randomUUID } from 'node:crypto';
import { Connection } from '@temporalio/client';
import { temporalSettings } from '../../services/setup/environment.js';
import { temporalRunner } from '../../workflows/runner.js';
import { until } from '../support/murmur.js';

const DEPRECATED = 2;

test('a Temporal that knows the namespace, and starts no workflow in it, fails the check', async () => {
  const namespace = randomUUID();
  const settings = { ...temporalSettings(process.env), namespace };
  const connection = await Connection.connect({ address: settings.address });
  const { workflowService } = connection;
  const runner = temporalRunner(settings);

  try {
    const workflowExecutionRetentionPeriod = { seconds: 86_400 } as never;
    await workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod });
    await until('it passes', () => runner.describe().catch(() => false));

    await workflowService.updateNamespace({ namespace, updateInfo: { state: DEPRECATED } });
    const fault = await until('it fails', () => runner.describe().then(() => '', String));

    expect(fault).toMatch(/cannot start workflows: .*deprecated/i);
    await expect(workflowService.describeNamespace({ namespace })).resolves.toBeDefined();
  } finally {
    await Promise.all([runner.close(), connection.close()]);
  }
});
