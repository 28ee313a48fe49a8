import { storeContract } from './contract.ts';
import { useScratchStore } from './support.ts';

describe('the local store', () => storeContract(useScratchStore()));
