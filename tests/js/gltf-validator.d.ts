// The package has no types of its own. These are the parts that validate.js uses.
declare module "gltf-validator" {
  interface Report {
    issues: { messages: { code: string; message: string; pointer?: string; severity: number }[] };
  }
  export function validateBytes(data: Uint8Array, options?: { maxIssues?: number }): Promise<Report>;
}
