import { describe, expect, test } from 'vitest';
import { maskAddresses } from '../../../protocol/redaction/addresses.ts';
import { maskHeader, maskPayload } from '../../../protocol/redaction/http.ts';

/** In each example, what stands between « and » is secret. */
const shown = (example: string) => example.replace(/[«»]/g, '');
const masked = (example: string) => example.replace(/«.*?»/gs, '[masked]');

describe('an address', () => {
  test.each([
    'http://«ann:p@ss»@localhost:3000/a@b',
    'URL: https://a.test/done?user=al&password=«hunter2»&page=2',
    '/home#access_token=«made-up-4471»&token_type=bearer&state=s',
    '/cb?code=«4%2F0AbCd»&scope=email',
    '/cb?code=«ABCD»&state=xyz',
    '/f?X-Amz-Credential=«AKIA%2F2024»&X-Amz-Expires=60&X-Amz-Signature=«0a1b2c»',
    '/blob?sv=2020&sig=«q%2Bx%3D»',
    '/maps?key=«AIzaSyA1234567890abcdefg»',
    '/login?next=%2Fr%3Ftoken%3D«abc%2526d»%26page%3D2&lang=fr',
    '/login?next=%252Fr%253Ftoken%253D«abc»%2526page%253D2',
    '/login?next=/r?token=«abc»&lang=fr',
    '/go?to=https%3A%2F%2F«ann%3Apw»%40a.test',
    '/cart;jsessionid=«A1B2.node1»?item=3',
    '/save?user%5Bpassword%5D=«abc»&user%5Bname%5D=ann',
    '/graphql?variables=%7B%22password%22%3A%22«abc»%22%7D',
    'Could not load http://a.test/?token=«abc»: connection refused.',
    'error: boom (at /app.js?token=«abc»:12:9)',
    'Title: "a.test/done?pw=«abc»"',
    '/reset?token=«abc…»',
  ])('loses its credential: %s', (example) => {
    expect(maskAddresses(shown(example))).toBe(masked(example));
    expect(maskAddresses(masked(example))).toBe(masked(example));
  });

  test.each([
    '/country?code=FR',
    '/shop?code=SUMMER25&key=price&session=3',
    '/books?author=ann&passenger=2&keyword=secret&tokenCount=5&max_tokens=100',
    'http://localhost:5173/@vite/client',
    'Give them in the URL, as in http://user:password@host.',
    '//a[@href]',
  ])('stays readable: %s', (example) => expect(maskAddresses(example)).toBe(example));
});

describe('a body or a console message', () => {
  test.each([
    '{"user":"ada","password":"«a\\"b»","n":1}',
    '{"a":{"b":[{"apiKey": "«k»"}]}}',
    String.raw`{"payload":"{\"password\":\"«a\\\"b»\",\"user\":\"ada\"}"}`,
    '{"user":"ada","refresh_token":"«cut of…»',
    String.raw`{"query":"mutation { login(user:\"ada\", password:\"«abc»\") { id } }"}`,
    'mutation { login(password: "«abc»") { token } }',
    '[{"name":"password","value":"«abc»"}]',
    '<login><user>ada</user><wsse:Password Type="text">«a<![CDATA[<b]]>»</wsse:Password></login>',
    '<login password="«abc»"/>',
    'password=«a%26b»&user=ada',
    'grant_type=authorization_code&code=«SplxlOBeZQQ»&client_secret=«abc»',
    '--x\r\nContent-Disposition: form-data; name="password"\r\nContent-Type: text/plain\r\n\r\n«a\r\nb»\r\n--x--',
    "login {user: 'ann', password: '«it's me»'}",
    "{'token' => '«abc»'}",
    'token: «a1b2c3»',
    'sent Bearer «abcdefghijklmnop»',
  ])('loses its credential: %s', (example) => expect(maskPayload(shown(example))).toBe(masked(example)));

  test.each(['["a","b]"]', '{"value":"a}","more":{"b":1}}', '1234'])('stays JSON when the secret is %s', (value) => {
    expect(maskPayload(`{"credentials":${value},"ok":true}`)).toBe('{"credentials":"[masked]","ok":true}');
  });

  test.each([
    '{"tokenCount":5,"max_tokens":9,"author":"ann","passenger":"bo","keyword":"x","code":"E_LOCKED"}',
    '{"token":null,"hasPassword":true,"token_type":"bearer","session":{"user":"ann"}}',
    'mutation ($password: String!) { login(password: $password) }',
    "SyntaxError: Unexpected token '<'. Invalid token: expired",
    "fetch {credentials: 'include'}",
  ])('stays readable: %s', (example) => expect(maskPayload(example)).toBe(example));

  // Quadratic work or recursion on any of these would outlast the test's timeout, or overflow the stack.
  test.each(['"token":[', '<token>', '<a ', '?a=', '&token=', '\\', '//', '%2F%2F', '=%7B', 'eyJ-', '; name="a"', 'a'])(
    'is masked even if it is only %s, over and over',
    (unit) => expect(maskPayload(`password=abc& ${unit.repeat(100_000)}`)).toMatch(/^password=\[masked]&/),
  );
});

describe('a header', () => {
  test.each([
    ['Authorization', '«Basic YTpi»'],
    ['X-Api-Key', '«abc»'],
    ['Cookie', 'sid=«a=b»; theme=«dark»'],
    ['Set-Cookie', 'sid=«abc»; Path=/; SameSite=None\nold=; Max-Age=0\nb=«c»'],
    ['Referer', 'http://a.test/?token=«abc»'],
    ['Location', '/cb#id_token=«abc»'],
    ['WWW-Authenticate', 'Basic realm="shop"'],
    ['Access-Control-Allow-Credentials', 'true'],
  ])('%s: %s', (name, example) => expect(maskHeader(name, shown(example))).toBe(masked(example)));
});
