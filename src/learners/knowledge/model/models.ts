export { languageModel, withModelPackages } from './language-model.js'
export { type ModelOptions, type ModelSettings, modelSettings, type Provider } from './settings.js'
