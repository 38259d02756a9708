<script setup>
import { ref } from 'vue';

const count = ref(0);
const folder = ref();
window.model = () => ({ count: count.value });

function archive() {
  folder.value.notes.push(count.value);
}

const save = () => fetch('/api/save', { method: 'POST' });
</script>

<template>
  <h1>Notes</h1>
  <p>Written: {{ count }}</p>
  <button @click="count++">Add one</button>
  <button @click="archive">Archive</button>
  <button @click="save">Save</button>
</template>
