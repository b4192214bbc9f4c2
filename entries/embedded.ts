export * from '@tailrace/embedded';
