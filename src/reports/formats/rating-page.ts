import type { Form } from '../../analysis/people/form.js';
import { jsonElement, offlinePage } from './offline-page.js';

export const ratingPage = (form: Form): string =>
  offlinePage('rating-page', `Rating study: ${form.rater}`, jsonElement('form', form));
