# fred research golden examples/research/golden.yaml
#
# Each value was read in a reply that a third party recorded and published; `source` describes that
# copy. Write a case before its question is asked, and never edit one to match an answer.

cases:
  # Recorded in github.com/genomoncology/biomcp-redux. UniProt data, CC BY 4.0.
  - id: hsd17b8-entry
    question: >-
      What are the accession, the entry name and the length of the reviewed UniProt entry for the
      human gene HSD17B8?
    tools: [uniprot_lookup]
    identifiers: [Q92506]
    values: [DHB8_HUMAN, "261"]
    source:
      endpoint: "https://rest.uniprot.org/uniprotkb/search?query=%28gene_exact%3AHSD17B8%29%20AND%20%28organism_id%3A9606%29%20AND%20%28reviewed%3Atrue%29&format=json&size=5&fields=accession%2Cid%2Cprotein_name%2Cgene_names%2Corganism_id%2Creviewed%2Clength"
      bytes: 1996
      sha256: "d971864371e450d244852e89f4828ecce696d0cddba4460ba0a2e186c14a0873"

  # Recorded in github.com/patelneev11/askgrey.ai. The endpoint is inferred from the reply's keys.
  - id: aspirin-properties
    question: What are aspirin's PubChem CID, molecular formula and molecular weight?
    tools: [pubchem_lookup]
    identifiers: ["CID:2244"]
    values: [C9H8O4, "180.16"]
    source:
      endpoint: "https://pubchem.ncbi.nlm.nih.gov/rest/pug/compound/cid/2244/property/MolecularFormula,MolecularWeight,SMILES,ConnectivitySMILES,IUPACName,XLogP,Title/JSON"
      bytes: 368
      sha256: "736a3c931a8009a9696840c8d38a7f8c410d92bc3b3606020417689189cf763a"

  # Recorded in github.com/berntpopp/opentargets-link, at release 26.09. Open Targets data, CC0.
  # The copy is indented, so its size and hash are not those of the bytes that the service sent.
  - id: kras-drugs
    question: >-
      According to Open Targets, what is the Ensembl gene id of KRAS, and which approved drugs
      target it?
    tools: [opentargets_lookup]
    identifiers: [ENSG00000133703]
    values: [sotorasib, adagrasib]
    source:
      endpoint: "https://api.platform.opentargets.org/api/v4/graphql"
      graphql: '{target(ensemblId:"ENSG00000133703"){id approvedSymbol approvedName biotype drugAndClinicalCandidates{count rows{maxClinicalStage drug{id name drugType maximumClinicalStage mechanismsOfAction{rows{mechanismOfAction actionType targets{id}}}} diseases{disease{id name}}}}}}'
      bytes: 7571
      sha256: "f4fc7b33ee5b490f815a2b8ddeb6a38b4547eae3c4c52f07450a613e7d75ee61"
