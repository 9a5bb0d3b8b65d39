// Google's clients look for credentials at a metadata address and in the user's home. Tests must find
// neither; those that need a cloud get these variables from the local one.
for (const name of Object.keys(process.env)) {
  if (/^(GOOGLE_|GCLOUD_|CLOUDSDK_|TF_WORKSPACE)/.test(name)) delete process.env[name];
}
process.env.METADATA_SERVER_DETECTION = 'none';
process.env.GCE_METADATA_HOST = '127.0.0.1:9';
process.env.GOOGLE_APPLICATION_CREDENTIALS = '/no-credentials-in-tests.json';
process.env.CHECKPOINT_DISABLE = '1';
