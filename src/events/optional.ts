import { InputError } from './errors.js'

/** Loads code that needs packages which are not installed with Hardwon, and says which if they are missing. */
export async function withOptional<Module>(
  feature: string,
  packages: string,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load()
  } catch (error) {
    if (!/MODULE_NOT_FOUND$/.test(String((error as NodeJS.ErrnoException).code))) throw error
    throw new InputError(`${feature} needs more packages. Install them where Hardwon is: npm install ${packages}`, {
      cause: error,
    })
  }
}
