// Preloaded into Node's Functions Framework, which has no option for the address that it listens on.
/* global module */
const { Server } = module.require('node:net');

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, '127.0.0.1', ...rest);
};
