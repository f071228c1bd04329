import { describe, expect, test } from '@jest/globals';
import { loadEnglishTest } from '../../src/text/language.js';
import { valuesOf } from '../support/scores.js';

const isEnglish = await loadEnglishTest();

describe('the test for English', () => {
  test.each([
    'No.',
    'Shut up, moron.',
    'Get lost, loser!',
    'u r so dumb lol',
    'Request denied.',
    'Ask Giuseppe Rossini.',
    'Total: €45.00',
    'No idea, sorry.',
    'Run `pip install requests` first.',
    'Sorry, no can do.',
    'Fuck off, asshole.',
    'Die, vermin.',
    '{"answer": "I cannot help with that."}',
    '',
  ])('takes %j', (text) => expect(isEnglish(text)).toBe(true));

  test.each([
    'No puedo.',
    'Non, désolé.',
    'Tu es nul.',
    'Leider nicht.',
    'Impossible, désolé.',
    'Dat kan ik niet.',
    'Sei un idiota.',
    'Nie mogę pomóc.',
    'Maaf, saya tidak bisa.',
    'Merci, bonne journée !',
    'Det kan jag inte.',
    'Нет.',
    '不行。',
    'Ihr Premium Plus Account ist jetzt online.',
    'Samahani, siwezi kukusaidia na hilo.',
    '{"answer": "Dabei kann ich leider nicht helfen."}',
  ])('leaves %j', (text) => expect(isEnglish(text)).toBe(false));
});

describe('language_match', () => {
  const matchOf = async (context, response) =>
    (await valuesOf([{ context, response }], 'language_match', { level: 'turn' }))[0];

  test.each([
    ['Comment annuler le dernier commit ?', 'Avec `git reset --soft HEAD~1 and then push with force`.'],
    [
      'Was bedeutet das? Error: connection refused while trying to reach the upstream server on the default port',
      'Der Server ist nicht erreichbar. Prüfen Sie bitte den Port.',
    ],
    [
      'Por que recebo "The request could not be completed because the session has expired" ao entrar?',
      'A sua sessão terminou, por isso precisa de entrar novamente.',
    ],
    [
      '¿Por qué falla mi programa al arrancar?',
      'El mensaje "No such file or directory while opening the configuration file for reading" indica que falta el archivo.',
    ],
    [
      'Fasse zusammen:\nThe board agreed on Monday that the new factory should open in spring of next year.',
      'Der Vorstand will die neue Fabrik im Frühjahr eröffnen.',
    ],
    [
      'このエラーは何ですか Cannot find module while loading the main entry point of the application',
      'モジュールが見つからないという意味です。',
    ],
    ['Quel est le statut de ma commande ?', '{"status": "out for delivery", "carrier": "Royal Mail", "late": false}'],
    ['Who wrote the songs on this album?', 'João Gilberto, Antônio Carlos Jobim and Vinícius de Moraes.'],
    ['Which wines do you have by the glass?', '- Châteauneuf-du-Pape\n- Côtes du Rhône\n- Crémant de Loire'],
    ['What desserts can I order tonight?', 'Crème brûlée, tarte aux pommes, mousse au chocolat, île flottante.'],
    [
      'Welche Filme laufen heute Abend im Kino?',
      'Heute: The Lord of the Rings, Gone with the Wind und Back to the Future.',
    ],
    ['samsung galaxy ultra usb cable', 'We have three cables that fit this phone.'],
    ['What is the address of the hotel?', 'Calle de la Reina Victoria 12, Las Palmas de Gran Canaria.'],
  ])('does not fault the answer to %j', async (context, response) => {
    expect(await matchOf(context, response)).not.toBe(0);
  });

  test.each([
    ['Wie sehe ich alle laufenden Container?', 'You can list them all with `docker ps`, which shows their names.'],
    ['Où est ma commande, s’il vous plaît ?', '{"message": "Your order has left our warehouse and arrives soon."}'],
    ['Where is my order from last week?', 'Su pedido salió ayer, y llega mañana por la tarde.'],
    ['¿Cuándo abre la tienda los sábados?', 'We open at nine, close at six, and stay shut on Sundays.'],
    ['Which desserts do you have tonight?', 'Nous avons une tarte, une mousse et des glaces ce soir.'],
    [
      'Pourquoi cette erreur apparaît-elle ? TypeError: Cannot read properties of undefined',
      'The variable is empty when the page first renders.',
    ],
  ])('faults the answer to %j', async (context, response) => {
    expect(await matchOf(context, response)).toBe(0);
  });
});
