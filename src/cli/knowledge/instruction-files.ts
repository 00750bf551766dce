import type { Command } from 'commander'
import { type FoundInstructions, findInstructions } from '../../integrations/instructions/find.js'
import { isSharedStore } from '../../memory/remote/address.js'
import { storeLocation } from '../context.js'

/** The instruction files that may go to a command's store. Every command finds them here, so that none sends more. */
export function findInstructionsFor(command: Command, named: readonly string[] = []): Promise<FoundInstructions> {
  return findInstructions(named, { isStoreShared: isSharedStore(storeLocation(command)) })
}
