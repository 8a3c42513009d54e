batch.not_found: 'there is no batch {{.batch}}; `decant batches` lists them'
