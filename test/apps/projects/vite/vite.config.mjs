import vue from '@vitejs/plugin-vue';

function failSlowly(_, response) {
  setTimeout(() => {
    console.error('database is locked');
    response.writeHead(500).end('database is locked');
  }, 2000);
}

export default {
  cacheDir: '.vite',
  plugins: [vue(), { name: 'api', configureServer: (server) => void server.middlewares.use('/api/save', failSlowly) }],
};
