import writeFileAtomic from 'write-file-atomic';
import { editYaml } from '../config/edit.ts';
import type { GatewayOptions } from './contract.ts';
import { configFileOf, readIfPresent } from './data-dir.ts';

/** The one setting that must be changed while there is no gateway to ask, because its port is taken. */
export async function setPort(options: GatewayOptions, port: number): Promise<void> {
  const file = configFileOf(options);
  const text = await readIfPresent(file);
  await writeFileAtomic(
    file,
    editYaml(text ?? '', [{ path: ['server', 'port'], value: port }]),
    text ? {} : { mode: 0o600 },
  );
}
