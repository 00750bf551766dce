export { exceededLimit as excessOf } from '../json.js'
