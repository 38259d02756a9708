import { describe, expect, test } from 'vitest';
import { sourcePath } from '../../../../actors/adapters/page/picker/source-path.ts';
import { lineInTemplate } from '../../../../actors/adapters/page/picker/template-line.ts';

describe("a source path starts at the project's root", () => {
  const project = { root: '/home/ann/my shop', served: ['/src/Served.vue', '/main.js'] };

  test.each([
    ['/src/Cart.jsx:12:5', 'src/Cart.jsx:12'],
    ['/src/Cart.jsx?t=17:12:5', 'src/Cart.jsx:12'],
    ['http://localhost:5173/src/Cart.jsx:12:5', 'src/Cart.jsx:12'],
    ['file:///home/ann/my%20shop/app/page.tsx:3:1', 'app/page.tsx:3'],
    ['/@fs/home/ann/my%20shop/ui/Button.tsx:3:1', 'ui/Button.tsx:3'],
    ['webpack://shop/./src/Cart.jsx:12:5', 'src/Cart.jsx:12'],
    ['webpack-internal:///(app-pages-browser)/./app/page.tsx:3:1', 'app/page.tsx:3'],
    ['turbopack:///[project]/app/page.tsx:3:1', 'app/page.tsx:3'],
    ['https://cdn.example/ui.css:1:90', 'https://cdn.example/ui.css:1'],
    ['/checkout:4:1', '/checkout:4'],
  ])('from the address %s', (place, expected) => {
    expect(sourcePath(place, project)).toBe(expected);
  });

  test.each([
    ['/home/ann/my shop/web/src/Cart.vue', 'web/src/Cart.vue'],
    ['/in/a/container/src/Served.vue:7', 'src/Served.vue:7'],
    ['src/Cart.svelte:7', 'src/Cart.svelte:7'],
    ['/home/ann/my shop2/Other.vue', '/home/ann/my shop2/Other.vue'],
  ])('from the file %s', (place, expected) => {
    expect(sourcePath(place, project, { isOnDisk: true })).toBe(expected);
  });

  test('on Windows', () => {
    expect(sourcePath('C:\\shop\\src\\Cart.vue:7', { root: 'C:\\shop', served: [] }, { isOnDisk: true })).toBe(
      'src/Cart.vue:7',
    );
  });
});

describe('in a Vue template', () => {
  const source = `<script setup>const html = '<button>Save</button>'</script>
    <template>
      <!-- <button>Save</button> -->
      <button @click="n > 1 && save()">Save</button>
      <button class="danger" :disabled="busy">Delete {{ name }}</button>
      <p>{{ first }}</p>
      <p>{{ second }}</p>
    </template>`;

  test.each([
    ['its text', { tag: 'button', attributes: {}, text: 'Save' }, 4],
    ['its class, beside a bound one', { tag: 'button', attributes: { class: 'danger on' }, text: 'Delete Ann' }, 5],
  ])('an element is found by %s', (_, element, line) => {
    expect(lineInTemplate(source, element)).toBe(line);
  });

  test('no line is guessed among tags that fit equally', () => {
    expect(lineInTemplate(source, { tag: 'p', attributes: {}, text: 'One' })).toBeUndefined();
  });
});
