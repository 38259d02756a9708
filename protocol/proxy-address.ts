/** As in curl, a proxy that is named without a scheme speaks HTTP. */
export const withProxyScheme = (proxy: string): string => (proxy.includes('://') ? proxy : `http://${proxy}`);
