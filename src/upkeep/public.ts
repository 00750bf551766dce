export type { UpkeepMethods } from './index.js'
