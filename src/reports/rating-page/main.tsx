import { render } from 'preact';
import type { Form } from '../../analysis/people/form.js';
import { type Page, PageContext } from '../page/page.js';
import { Study } from './study.js';

const form = JSON.parse(document.getElementById('form')!.textContent) as Form;
/** Of a report's page, its components for text read only the state, which says whether Markdown is shown as typed. */
const page = { state: {} } as Page;

render(
  <PageContext.Provider value={page}>
    <Study form={form} />
  </PageContext.Provider>,
  document.body.appendChild(document.createElement('div')),
);
